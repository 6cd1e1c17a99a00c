# CloverLeaf's second test problem, written as YAML: hot gas bursts out of a corner.
module: hydro
scheme: cloverleaf
mesh: {cells: [960, 960], size: [10, 10]}
boundaries: {x: wall, y: wall}
initial:
  states:
    - {density: 0.2, energy: 1}
    - {density: 1, energy: 2.5, box: {lower: [0, 0], upper: [5, 2]}}
time_step: {initial: 0.04, maximum: 0.04}
test_problem: 2
stages:
  - run: {steps: 87}
