# Two shear layers roll up and mix a dye.
module: hydro
constants: {width: 0.02}
mesh: {cells: [256, 256], size: [1, 1]}
boundaries: {x: periodic, y: periodic}
initial:
  density: 1.5 + 0.5 * tanh((0.25 - abs(y - 0.5)) / width)
  pressure: 2.5
  velocity:
    - 0.5 * tanh((0.25 - abs(y - 0.5)) / width)
    - 0.01 * sin(4*pi*x) * exp(-((0.25 - abs(y - 0.5)) / 0.1)^2)
tracers:
  dye: 0.5 + 0.5 * tanh((0.25 - abs(y - 0.5)) / width)
gauges: {layer: [0.125, 0.25]}
stages:
  - run: {time: 2}
output:
  fields: {time: 0.5}
