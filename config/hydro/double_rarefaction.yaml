# Two rarefactions that leave a near vacuum between them.
module: hydro
constants: {speed: 2, c: sqrt(1.4 * 0.4)}
mesh: {cells: [400], size: [1], origin: [-0.5]}
boundaries: {x: outflow}
initial: {density: 1, pressure: 0.4, velocity: ["speed * sign(x)"]}
exact:
  density: "min(1, max(0, (c + 0.2 * (max(abs(x)/t, c - 0.2*speed) - speed)) / (1.2*c)))^5"
stages:
  - run: {time: 0.15}
