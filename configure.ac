# Finds the compiler and the libraries, and writes config.mk. The Makefile runs it when needed.
AC_INIT([rgma], [0.1.0])
AC_CONFIG_SRCDIR([grm/trace/include/grmtrace.h])

: "${CFLAGS=-O3 -g}"
AC_PROG_CC
AC_ARG_VAR([PKG_CONFIG], [the pkg-config program])
: "${PKG_CONFIG=pkg-config}"

AC_DEFUN([RGMA_NEED], [
    AS_IF([! $PKG_CONFIG --exists --print-errors --short-errors $2],
        [AC_MSG_ERROR(["make deps" installs what is missing])])
    AC_SUBST([$1_CFLAGS], [$($PKG_CONFIG --cflags $2)])
    AC_SUBST([$1_LIBS], [$($PKG_CONFIG --libs $2)])])
RGMA_NEED([CLIENT], [libcurl openssl expat libzstd liblz4 libxxhash])
RGMA_NEED([SERVER], [sqlite3 libmicrohttpd gnutls jansson voms-2.0 libpq])
RGMA_NEED([EDIT], [libedit jansson])
AC_CHECK_HEADER([csv.h], [], [AC_MSG_ERROR([libcsv is missing; "make deps" installs it])])
RGMA_NEED([OTF2], [otf2])
RGMA_NEED([SYMBOL], [libdw libelf])
AC_CHECK_HEADER([pvm3.h], [], [AC_MSG_ERROR([PVM is missing; "make deps" installs it])])

AC_ARG_VAR([MPICC], [the compilers of the MPIs to build wrappers for])
AS_IF([test -z "$MPICC"], [MPICC=$(command -v mpicc.openmpi; command -v mpicc.mpich)])
MPICC=$(echo ${MPICC:-mpicc})

AC_MSG_CHECKING([for LLVM's OpenMP])
OMPT_HEADER=$(ls /usr/lib/llvm-*/lib/clang/*/include/omp-tools.h | sort -V | tail -n 1)
AS_IF([test -z "$OMPT_HEADER"], [AC_MSG_ERROR([it is missing; "make deps" installs it])])
AC_SUBST([OMPT_FOLDER], [$(dirname "$OMPT_HEADER")])
AC_SUBST([OPENMP_RUNTIME], [$(realpath -s "$($CC -print-file-name=libomp.so.5)")])
AC_MSG_RESULT([$OPENMP_RUNTIME])

AC_CONFIG_FILES([config.mk])
AC_OUTPUT
