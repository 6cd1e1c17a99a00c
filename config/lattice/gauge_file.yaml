# Mesons on a field from a NERSC file, which is checked against its header and then saved as ILDG.
# The field is 4^4 at beta = 5.7, from this module's heat bath.
module: lattice
gauge: {file: gauge_file.nersc}    # or files: "cfg.*" for an ensemble
quark: {kappa: 0.13, csw: 1.57}
output: {gauge: {format: ildg}}
