# The voltages along a ladder of coils and capacitors: a complex system from Matrix Market files, by GMRES.
module: linear_system
matrix: {file: ladder.mtx}
rhs: {file: ladder.currents.mtx}
solver: {method: gmres, restart: 8, preconditioner: jacobi, rtol: 1e-12}
