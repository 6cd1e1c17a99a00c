# An endless film of a material of your own: a tilted magnetisation settles on the easy axis.
module: micromagnetics
model: llg3d
mesh: {nodes: [32, 32, 4], spacing: 2e-9, periodic: [true, true, false]}
material: {Ms: 8e5, A: 1.3e-11, alpha: 0.5, lattice_constant: 0.35e-9, Ku: 5e5, Ku_axis: [0, 0, 1]}
temperature: 0
initial: {m: [0.6, 0, 0.8]}
stages:
  - run: {time: 100e-12}
