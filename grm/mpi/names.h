/* What the preload, the wrappers and grm doctor agree on. */
#pragma once

/* In lib/grm, this and an MPI library's soname name the wrappers for it. */
#define WRAPPERS_PREFIX "wrappers-for-"
#define NO_WRAPPERS \
    "there are no wrappers for %s; build them with \"make install MPICC=/path/to/its/mpicc\""

#define WORLD_VARIABLE "GRM_WORLD"

/* Names files of options for Open MPI's mpirun. */
#define OPENMPI_OPTIONS_VARIABLE "OMPI_MCA_mca_base_envar_file_prefix"
