module: hydro
scheme: cloverleaf
mesh: {cells: [20, 16], size: [10, 8]}
boundaries: {x: wall, y: wall}
initial:
  states:
    - {density: 0.2, energy: 1}
    - {density: 1, energy: 2.5, box: {lower: [0, 0], upper: [5, 2]}}
stages: [{run: {steps: 10}}]
output: {series: {steps: 1}}
