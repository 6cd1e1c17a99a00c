# The loop of a permalloy ellipse on a harder layer. The field is one degree off the long axis,
# since a state that is exactly against the field feels no torque.
module: micromagnetics
mesh: {cells: [32, 16, 2], spacing: [4e-9, 4e-9, 3e-9]}
geometry: "((x - 64e-9) / 64e-9)^2 + ((y - 32e-9) / 32e-9)^2 < 1"
material: {Ms: 8e5, A: 1.3e-11}
regions:
  hard: {shape: {layers: [0, 0]}, material: {Ku: 1e5, Ku_axis: [1, 0, 0]}}
  soft: {shape: {layers: [1, 1]}}
couplings:
  - {between: [hard, soft], J: 2e-5}
stages:
  - hysteresis: {B: [[0.3, 0.005, 0], [-0.3, -0.005, 0], [0.3, 0.005, 0]], points: 61, torque: 1}
