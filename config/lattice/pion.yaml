# From the heat bath to a pion mass: twelve quenched fields at beta = 5.7, with Wilson quarks.
module: lattice
gauge:
  extents: [8, 8, 8, 16]
  heatbath: {beta: 5.7, thermalization: 100, configurations: 12, separation: 10}
quark: {kappa: 0.160, csw: 0}
solver: {rtol: 1e-9}
measure:
  mesons: [pion, rho]
  source: {smearing: {steps: 8}}
analysis: {fit: [4, 8]}
