# Heavy gas resting on light gas falls through it under gravity, in three dimensions.
module: hydro
constants: {g: 0.5}
mesh: {cells: [32, 32, 96], size: [0.5, 0.5, 1.5]}
boundaries: {x: periodic, y: periodic, z: wall}
gravity: [0, 0, -g]
initial:
  density: "z > 0.75 ? 2 : 1"
  pressure: "2.5 - g * (z > 0.75 ? 2 : 1) * (z - 0.75)"    # hydrostatic
  velocity: [0, 0, "0.025 * (cos(4*pi*x) + cos(4*pi*y)) * exp(-((z - 0.75) / 0.1)^2)"]
stages:
  - run: {time: 4}
