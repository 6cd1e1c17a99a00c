module: md
units: lj
system:
  lattice: {cells: [3, 3, 3], density: 0.8}
  commands: ["pair_style lj/cut 2.0", "pair_coeff 1 1 1.0 1.0", "mass 1 1.0"]
stages:
  - run:
      steps: 10
      dt: 0.005
      initial_temperature: 1.4
      thermostat: {temperature: 1, tau: 0.5}
      barostat: {pressure: 1, tau: 5, couple: xyz}
output: {series: {steps: 1}, trajectory: {steps: 5}}
