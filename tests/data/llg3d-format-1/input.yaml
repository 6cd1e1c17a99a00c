module: micromagnetics
precision: double
seed: 12345
model: llg3d
mesh:
  nodes: [5, 3, 2]
  spacing: 1e-09
  origin: [0, 0, 0]
  periodic: [false, false, false]
material:
  preset: cobalt
temperature: 300
initial:
  m: [1, 0, 0]
stages:
  - run:
      steps: 10
      dt: 1e-14
      average_from: 0
output:
  series:
    steps: 1
  fields: false
  checkpoint:
    minutes: 15
  profiles: false
