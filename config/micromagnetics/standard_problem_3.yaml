# muMAG standard problem 3: the flower and the vortex state of a cube, whose edge is L exchange lengths.
# Their total energies, in sweep.csv, cross between L = 8.4 and 8.5.
module: micromagnetics
constants:
  L: 8.5
  vortex: 0
  Km: 4e-7 * pi * 8e5^2 / 2
  edge: L * sqrt(1.3e-11 / Km)
mesh: {cells: [16, 16, 16], size: [edge, edge, edge]}
material: {Ms: 8e5, A: 1.3e-11, Ku: 0.1 * Km, Ku_axis: [0, 0, 1]}
initial: {m: [vortex * 0.2, "vortex * (0.5 - z / edge)", "vortex ? y / edge - 0.5 : 1"]}
stages:
  - minimize: {torque: 1}
sweep: {constants.vortex: [0, 1], constants.L: [8.3, 8.4, 8.5, 8.6]}
