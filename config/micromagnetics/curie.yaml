# m(T) of a cobalt cube, and its Curie temperature, from a sweep.
module: micromagnetics
model: llg3d
mesh: {nodes: [32, 32, 32], spacing: 1e-9}
material: {preset: cobalt}
stages:
  - run: {steps: 4000, dt: 1e-14, average_from: 3000}
sweep:
  temperature: [300, 700, 1000, 1200, 1300, 1400, 1500, 1600, 1800]
