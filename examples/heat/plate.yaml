# A copper plate, hot at one end and cold at the other, evens out.
module: heat
mesh: {cells: [64, 32], size: [0.2, 0.1]}
diffusivity: 1.1e-4
initial: {temperature: "300 + 100 * cos(pi * x / 0.2)"}
stages:
  - run: {steps: 40, dt: 1}
