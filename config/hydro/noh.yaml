# Noh's problem: cold gas runs into a wall, and a shock of density 4 comes back.
module: hydro
mesh: {cells: [200], size: [1]}
gas: {gamma: 5/3}
boundaries:
  x: [wall, {inflow: {density: 1, pressure: 0, velocity: [-1]}}]
initial: {density: 1, pressure: 0, velocity: [-1]}
exact: {density: "x < t/3 ? 4 : 1", pressure: "x < t/3 ? 4/3 : 0"}
stages:
  - run: {time: 0.6}
