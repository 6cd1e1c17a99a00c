module: micromagnetics
model: llg3d
mesh: {nodes: [9, 6, 5], spacing: 1e-9}
material: {preset: cobalt}
temperature: 500
stages: [{run: {steps: 10}}]
output: {series: {steps: 1}, profiles: {steps: 10}}
