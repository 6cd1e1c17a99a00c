# A domain wall in a warm cobalt wire, pushed along by a field that ramps up.
module: micromagnetics
model: llg3d
precision: single
constants: {peak: 1e6, ramp: 10e-12}    # A/m, s
mesh: {nodes: [120, 12, 12], spacing: 1e-9}
material: {preset: cobalt}
temperature: 200
initial: {walls: 1}
stages:
  - run: {time: 5e-12}                  # warm up
  - run:
      time: 20e-12
      field: {H: ["peak * min((t - 5e-12) / ramp, 1)", 0, 0]}
output:
  series: {steps: 10}
  profiles: {time: 5e-12}
  fields: {time: 5e-12}
