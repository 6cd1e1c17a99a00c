# A Lennard-Jones crystal of 32,000 atoms melts at constant energy, and ends near T = 0.70.
module: md
units: lj
system:
  lattice: {cells: [20, 20, 20], density: 0.8442}
  commands:
    - pair_style lj/cut 2.5
    - pair_coeff 1 1 1.0 1.0
    - mass 1 1.0
stages:
  - run: {steps: 1000, dt: 0.005, initial_temperature: 1.44, average_from: 500}
