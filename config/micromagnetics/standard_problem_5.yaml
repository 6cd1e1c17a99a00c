# muMAG standard problem 5: a current drives a vortex round towards a new rest.
# After 1 ns the mean of m is (-0.235, -0.094, 0.023).
module: micromagnetics
mesh: {cells: [32, 32, 4], size: [100e-9, 100e-9, 10e-9]}
material: {Ms: 8e5, A: 1.3e-11, alpha: 0.1}
initial: {vortex: {circulation: 1, polarity: 1}}
stages:
  - minimize: {}
  - run: {time: 1e-9, zhang_li: {J: [1e12, 0, 0], P: 1, beta: 0.05}}
output: {series: {time: 5e-12}}
