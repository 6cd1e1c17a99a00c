# A quarter of Sedov's cylindrical blast; the shock reaches radius 1 at time 1.
module: hydro
mesh: {cells: [128, 128], size: [1.2, 1.2]}
boundaries: {x: [wall, outflow], y: [wall, outflow]}
initial:
  density: 1
  pressure: 0
  deposit: {energy: 0.984074 / 4, center: [0, 0], radius: 0.03}
gauges: {centre: [0, 0], ring: [0.5, 0.5]}
stages:
  - run: {time: 1}
