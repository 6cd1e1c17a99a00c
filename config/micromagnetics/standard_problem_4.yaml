# muMAG standard problem 4, field 1: a permalloy strip relaxes into the S state, and a field reverses it.
# mx first passes zero at 138.6 ps.
module: micromagnetics
mesh: {cells: [128, 32, 1], size: [500e-9, 125e-9, 3e-9]}
material: {Ms: 8e5, A: 1.3e-11, alpha: 0.02}
initial: {m: [1, 0.25, 0.1]}
stages:
  - minimize: {torque: 0.01}
  - run: {time: 1e-9, field: {B: [-24.6e-3, 4.3e-3, 0]}}
output: {series: {time: 1e-12}}
