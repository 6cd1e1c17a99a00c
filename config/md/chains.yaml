# Chains of four beads from a LAMMPS data file, copied into a melt and held at T = 1.5 by Langevin's thermostat.
module: md
units: lj
system:
  data: chains.data
  replicate: [4, 8, 8]
  commands:
    - pair_style lj/cut 2.5
    - pair_coeff 1 1 1.0 1.0
    - bond_style harmonic
    - bond_coeff 1 100 1.0
    - angle_style harmonic
    - angle_coeff 1 20 120
    - dihedral_style charmm
    - dihedral_coeff 1 1.0 3 0 0.0
stages:
  - minimize: {force: 1}
  - run: {steps: 2000, dt: 0.004, thermostat: {method: langevin, temperature: 1.5, tau: 0.5}}
output: {trajectory: {steps: 500}, dump: [id, type, x, y, z]}
