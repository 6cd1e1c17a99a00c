# A DOPC bilayer in water with the SPICA force field, built from a template and run for 0.5 ns at 310 K and 1 atm.
# Parameters: Shinoda, DeVane and Klein, J. Phys. Chem. B 114, 6836 (2010), as the SPICA tools give them.
module: md
units: real
precision: mixed
system:
  build:
    box: [66, 66, 67]
    molecules:
      - grid: [8, 8, 1]
        mirror: true
        beads:
          - {type: 1, charge: 0.1118, at: [3.4, 0, 20.7]}
          - {type: 2, charge: -0.1118, at: [0, 0, 18.7]}
          - {type: 3, at: [0, 0, 15.7]}
          - {type: 4, at: [2.1, 0, 13.9]}
          - {type: 5, at: [2.1, 1.1, 11.8]}
          - {type: 5, at: [2.1, -1.1, 9.7]}
          - {type: 6, at: [2.1, 1.1, 7.7]}
          - {type: 5, at: [2.1, -1.1, 5.6]}
          - {type: 5, at: [2.1, 1.1, 3.5]}
          - {type: 7, at: [2.1, -1.1, 1.4]}
          - {type: 4, at: [-2.1, 0, 13.9]}
          - {type: 5, at: [-2.1, -1.1, 11.8]}
          - {type: 5, at: [-2.1, 1.1, 9.7]}
          - {type: 6, at: [-2.1, -1.1, 7.7]}
          - {type: 5, at: [-2.1, 1.1, 5.6]}
          - {type: 5, at: [-2.1, -1.1, 3.5]}
          - {type: 7, at: [-2.1, 1.1, 1.4]}
        bonds: [[1, 1, 2], [2, 2, 3],
                [3, 3, 4], [4, 4, 5], [5, 5, 6], [6, 6, 7], [6, 7, 8], [5, 8, 9], [7, 9, 10],
                [8, 3, 11], [9, 11, 12], [5, 12, 13], [6, 13, 14], [6, 14, 15], [5, 15, 16], [7, 16, 17]]
        angles: [[1, 1, 2, 3], [2, 2, 3, 4], [8, 2, 3, 11], [9, 4, 3, 11],
                 [3, 3, 4, 5], [4, 4, 5, 6], [5, 5, 6, 7], [6, 6, 7, 8], [5, 7, 8, 9], [7, 8, 9, 10],
                 [10, 3, 11, 12], [4, 11, 12, 13], [5, 12, 13, 14], [6, 13, 14, 15], [5, 14, 15, 16], [7, 15, 16, 17]]
      - {grid: [15, 15, 3], z: [21.3, 33.5], mirror: true, beads: [{type: 8}]}
  commands:
    - pair_style lj/spica/coul/long 15.0
    - bond_style harmonic
    - angle_style spica
    - special_bonds lj/coul 0 0 1
    - "mass 1 87.1647 # NC"
    - "mass 2 94.9716 # PH"
    - "mass 3 41.0725 # GL"
    - "mass 4 58.0358 # EST"
    - "mass 5 42.0804 # CM"
    - "mass 6 26.0378 # CMD2"
    - "mass 7 29.0615 # CT2"
    - "mass 8 54.046 # W"
    - pair_coeff 1 1 lj9_6 0.7 5.75
    - pair_coeff 1 2 lj9_6 1.15 4.2
    - pair_coeff 1 3 lj9_6 0.65 4.62
    - pair_coeff 1 4 lj9_6 0.75 4.475
    - pair_coeff 1 5 lj9_6 0.4 5.128
    - pair_coeff 1 6 lj9_6 0.35 4.8775
    - pair_coeff 1 7 lj9_6 0.32 4.9855
    - pair_coeff 1 8 lj12_4 0.9 4.61
    - pair_coeff 2 2 lj9_6 1.4 5.4
    - pair_coeff 2 3 lj9_6 0.3 4.75
    - pair_coeff 2 4 lj9_6 0.5 4.55
    - pair_coeff 2 5 lj9_6 0.3 4.953
    - pair_coeff 2 6 lj9_6 0.3 4.7025
    - pair_coeff 2 7 lj9_6 0.28 4.8105
    - pair_coeff 2 8 lj12_4 1.0 4.03
    - pair_coeff 3 3 lj9_6 0.42 4.506
    - pair_coeff 3 4 lj9_6 0.47 4.403
    - pair_coeff 3 5 lj9_6 0.42 4.506
    - pair_coeff 3 6 lj9_6 0.312 4.2555
    - pair_coeff 3 7 lj9_6 0.362 4.3635
    - pair_coeff 3 8 lj12_4 0.64 4.4385
    - pair_coeff 4 4 lj9_6 0.495 4.3
    - pair_coeff 4 5 lj9_6 0.47 4.403
    - pair_coeff 4 6 lj9_6 0.44 4.005
    - pair_coeff 4 7 lj9_6 0.39 4.2605
    - pair_coeff 4 8 lj12_4 0.82 4.29
    - pair_coeff 5 5 lj9_6 0.42 4.506
    - pair_coeff 5 6 lj9_6 0.312 4.2555
    - pair_coeff 5 7 lj9_6 0.362 4.3635
    - pair_coeff 5 8 lj12_4 0.34 4.4385
    - pair_coeff 6 6 lj9_6 0.232 4.005
    - pair_coeff 6 7 lj9_6 0.269 4.113
    - pair_coeff 6 8 lj12_4 0.27 4.188
    - pair_coeff 7 7 lj9_6 0.312 4.221
    - pair_coeff 7 8 lj12_4 0.29 4.296
    - pair_coeff 8 8 lj12_4 0.895 4.371
    - bond_coeff 1 4.8 4.25
    - bond_coeff 2 8.9 3.52
    - bond_coeff 3 30.0 2.88
    - bond_coeff 4 4.7 3.55
    - bond_coeff 5 6.16 3.64
    - bond_coeff 6 8.0 3.03
    - bond_coeff 7 9.0 3.13
    - bond_coeff 8 8.4 3.48
    - bond_coeff 9 5.1 3.61
    - angle_coeff 1 3.1 112
    - angle_coeff 2 1.4 124
    - angle_coeff 3 0.8 168
    - angle_coeff 4 1.0 178
    - angle_coeff 5 1.9 161
    - angle_coeff 6 6.0 110
    - angle_coeff 7 1.6 172
    - angle_coeff 8 2.0 138
    - angle_coeff 9 1.0 95
    - angle_coeff 10 0.8 172
analysis: {rdf: [[8, 8], [2, 8]]}
stages:
  - minimize: {force: 5}
  - run:
      steps: 50000
      dt: 10
      initial_temperature: 310
      thermostat: {temperature: 310, tau: 500}
      barostat: {pressure: 1, tau: 5000, couple: xy}
      zero_momentum: true
      average_from: 25000  # the area takes 0.2 ns to settle
output: {trajectory: {steps: 1000}}
