# Bulk DMI twists a rod of FeGe into a helix with the period 4 pi A / D = 70 nm, here the length of the box.
# The energy falls to -D^2 / (4 A) for each volume: -1.99e-20 J.
module: micromagnetics
mesh: {cells: [70, 1, 1], spacing: [1e-9, 2e-9, 2e-9], periodic: [true, false, false]}
material: {Ms: 3.84e5, A: 8.78e-12, D_bulk: 1.58e-3}
demag: false
initial: {m: [1, "0.1 * cos(2*pi*x / 70e-9)", 0]}
stages:
  - minimize: {}
