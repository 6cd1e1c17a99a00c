# Four mesons on one quenched field, by multigrid. The field is left as final.nersc, which `gauge: {file: ..}` reads.
module: lattice
gauge: {extents: [8, 8, 8, 8], heatbath: {beta: 6.0, thermalization: 10}}
quark: {kappa: 0.134, csw: 1.769}
solver: {method: multigrid, rtol: 1e-10}
measure: {mesons: [pion, rho, scalar, axial]}
output: {gauge: {format: nersc}}
