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
RGMA_NEED([SERVER], [sqlite3 libmicrohttpd gnutls jansson voms-2.0])
RGMA_NEED([EDIT], [libedit jansson])
AC_CHECK_HEADER([csv.h], [], [AC_MSG_ERROR([libcsv is missing; "make deps" installs it])])
RGMA_NEED([OPENMPI], [ompi-c])

# The preload links no MPI, and recognises the program's by this name.
AC_MSG_CHECKING([the soname of Open MPI])
OPENMPI_SONAME=$(objdump -p "$($PKG_CONFIG --variable=libdir ompi-c)/libmpi.so" |
    sed -n 's/ *SONAME *//p')
AS_IF([test -z "$OPENMPI_SONAME"], [AC_MSG_ERROR([Open MPI is not a shared library])])
AC_MSG_RESULT([$OPENMPI_SONAME])
AC_SUBST([OPENMPI_SONAME])

AC_CONFIG_FILES([config.mk])
AC_OUTPUT
