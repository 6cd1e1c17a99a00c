module: linear_system
matrix: {poisson: [12, 10], coefficient: 1 + x / 10}
solver: {method: cg, preconditioner: jacobi, rtol: 1e-6, max_iterations: 1e6}
