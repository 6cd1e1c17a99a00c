# Poisson's equation in a cube, with inclusions that conduct a thousand times better.
module: linear_system
matrix:
  poisson: [60, 60, 60]
  coefficient: "sin(x/4) * sin(y/4) * sin(z/4) > 0.5 ? 1000 : 1"
rhs: ones
