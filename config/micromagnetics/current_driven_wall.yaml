# A current pushes a wall along a wire, at first at u (1 + alpha beta) / (1 + alpha^2) = 102 m/s.
# The speed is half the wire's length times the slope of mz.
module: micromagnetics
mesh: {cells: [400, 1, 1], spacing: 1e-9}
material: {Ms: 8e5, A: 1e-11, Ku: 2e5, Ku_axis: [0, 0, 1], alpha: 0.1}
demag: false
initial: {wall: {from: [0, 0, 1], through: [0, 1, 0], position: 150e-9, width: 7.0710678e-9}}
zhang_li: {u: [100, 0, 0], beta: 0.3}
stages:
  - run: {time: 0.5e-9}
output: {series: {time: 1e-11}}
