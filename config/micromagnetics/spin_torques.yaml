# A perpendicular dot at 300 K: a current through it switches it down, and then one beneath it pulls it into the plane.
module: micromagnetics
mesh: {cells: [8, 8, 1], spacing: [2.5e-9, 2.5e-9, 1e-9]}
material: {Ms: 1e6, A: 1.5e-11, alpha: 0.1, Ku: 8e5, Ku_axis: [0, 0, 1]}
temperature: 300
initial: {m: [0, 0, 1]}
stages:
  - run: {time: 2e-10, dt: 2e-14, slonczewski: {J: 2e12, p: [0, 0, -1], P: 0.6, Lambda: 1, thickness: 1e-9}}
  - run: {time: 2e-10, dt: 2e-14, spin_orbit: {J: 1e13, p: [0, 1, 0], theta_SH: 0.3, thickness: 1e-9}}
output: {series: {time: 2e-12}}
