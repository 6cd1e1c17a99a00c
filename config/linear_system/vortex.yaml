# Heat carried round a square by a vortex: a system that is not symmetric.
module: linear_system
constants: {n: 300}
matrix:
  poisson: [n, n]
  velocity: ["sin(pi*x/n) * cos(pi*y/n)", "-cos(pi*x/n) * sin(pi*y/n)"]
solver: {method: bicgstab, preconditioner: amg, rtol: 1e-8}
