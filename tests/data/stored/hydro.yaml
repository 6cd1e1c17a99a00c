module: hydro
mesh: {cells: [24, 16], size: [1.5, 1]}
gas: {gamma: 1.4}
boundaries: {x: wall, y: periodic}
initial: {density: "1 + sin(2*pi*y) / 2", pressure: "x < 0.5 ? 1 : 0.1"}
stages: [{run: {steps: 10}}]
output: {series: {steps: 1}}
