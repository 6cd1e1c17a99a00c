# Sod's shock tube, with its error against the exact solution.
module: hydro
constants: {c: sqrt(1.4), tail: -0.070272812561183, contact: 0.92745262004895, shock: 1.752155732030178}
mesh: {cells: [400, 4], size: [1, 0.01]}
gas: {gamma: 1.4}
boundaries: {x: outflow, y: periodic}
initial: {density: "x < 0.5 ? 1 : 0.125", pressure: "x < 0.5 ? 1 : 0.1", velocity: [0, 0]}
exact:
  density: >-
    x < 0.5 - c*t ? 1 :
    x < 0.5 + tail*t ? ((5 - (x - 0.5)/(c*t)) / 6)^5 :
    x < 0.5 + contact*t ? 0.426319428178495 :
    x < 0.5 + shock*t ? 0.265573711705307 : 0.125
stages:
  - run: {time: 0.2}
