# Every kind of preconditioner on one system, in both precisions; sweep.csv compares them.
module: linear_system
matrix: {poisson: [80, 80], coefficient: "1 + x / 8"}
rhs: row_sums
solver:
  method: cg
  ilu: {levels: 1}
  chebyshev: {degree: 6}
sweep:
  precision: [double, single]
  solver.preconditioner: [none, jacobi, row_scaling_2, chebyshev, ilu, amg]
