module: lattice
gauge: {extents: [2, 2, 2, 4], heatbath: {beta: 5.7, thermalization: 2, configurations: 3, separation: 1}}
quark: {kappa: 0.11, csw: 1}
solver: {method: bicgstab, rtol: 1e-12}
measure: {mesons: [pion]}
output: {gauge: {format: ildg}}
