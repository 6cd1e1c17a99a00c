# A cobalt nanowire at 1100 K; the time average of mx comes to 0.56.
module: micromagnetics
model: llg3d
mesh: {nodes: [300, 21, 21], spacing: 1e-9}
material: {preset: cobalt}
temperature: 1100
field: {H: [0, 0, 0]}
initial: {m: [1, 0, 0]}
stages:
  - run: {steps: 5000, dt: 1e-14, average_from: 4000}
