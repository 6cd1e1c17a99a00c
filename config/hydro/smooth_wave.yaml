# A smooth wave on finer and finer meshes; the errors in sweep.csv show second order.
module: hydro
constants: {n: 32}
mesh: {cells: [n, n], size: [1, 1]}
boundaries: {x: periodic, y: periodic}
initial: {density: 1 + 0.2 * sin(2*pi * (x + y)), pressure: 1, velocity: [1, 0.5]}
exact: {density: 1 + 0.2 * sin(2*pi * (x + y - 1.5*t))}
stages:
  - run: {time: 0.5}
sweep:
  constants.n: [32, 64, 128]
