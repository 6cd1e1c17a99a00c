# A square of iron relaxes from a sketch in an OVF file into four domains along its cubic easy axes.
module: micromagnetics
mesh: {cells: [64, 64, 1], spacing: [3e-9, 3e-9, 10e-9]}
material: {Ms: 1.7e6, A: 2.1e-11, K1: 4.8e4}
initial: {stretched_file: flux_closure.ovf}    # `file` would take one with the mesh's own cell counts
stages:
  - minimize: {torque: 1}
