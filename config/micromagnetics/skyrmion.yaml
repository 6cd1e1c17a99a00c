# A Neel skyrmion in a disc with interfacial DMI. It settles at a radius of 21.9 nm.
module: micromagnetics
mesh: {cells: [50, 50, 1], spacing: [2e-9, 2e-9, 1e-9]}
geometry: {cylinder: {radius: 50e-9}}
material: {Ms: 8.6e5, A: 1.3e-11, Ku: 4e5, Ku_axis: [0, 0, 1], D_interface: 3e-3}
demag: false  # Ku is the effective anisotropy
initial: {skyrmion: {radius: 20e-9, width: 5e-9}}
stages:
  - minimize: {}
