module: micromagnetics
mesh: {cells: [12, 6, 2], size: [48e-9, 24e-9, 8e-9]}
material: {Ms: 8e5, A: 1.3e-11, alpha: 0.02}
initial: {m: [1, 0.25, 0.1]}
stages: [{run: {steps: 10, field: {B: [-0.1, 0.02, 0]}}}]
output: {series: {steps: 1}}
