/* Turns the lists of names in calls.h into parameters. A name always has the same type. */
#pragma once

/* clang-format off */
#define UNWRAP(...) __VA_ARGS__
/* These two expand their arguments first. */
#define JOIN(a, b) PASTE(a, b)
#define QUOTE(a) SPELL(a)
#define PASTE(a, b) a##b
#define SPELL(a) #a

/* PARAMETERS(f, (a, b)) is (f(a), f(b)), and with no names it is (void). */
#define PARAMETERS(f, names) (DECLARE_ALL(f, UNWRAP names))
#define DECLARE_ALL(f, ...) DECLARE_COUNTED(f, __VA_ARGS__)
#define DECLARE_COUNTED(f, ...) \
    FOURTEENTH(__VA_ARGS__ __VA_OPT__(,) D13, D12, D11, D10, D9, D8, D7, D6, D5, D4, D3, D2, D1, D0, ) \
        (f, __VA_ARGS__)
#define FOURTEENTH(a, b, c, d, e, f, g, h, i, j, k, l, m, chosen, ...) chosen
#define D0(f, ...) void
#define D1(f, a) f(a)
#define D2(f, a, ...) f(a), D1(f, __VA_ARGS__)
#define D3(f, a, ...) f(a), D2(f, __VA_ARGS__)
#define D4(f, a, ...) f(a), D3(f, __VA_ARGS__)
#define D5(f, a, ...) f(a), D4(f, __VA_ARGS__)
#define D6(f, a, ...) f(a), D5(f, __VA_ARGS__)
#define D7(f, a, ...) f(a), D6(f, __VA_ARGS__)
#define D8(f, a, ...) f(a), D7(f, __VA_ARGS__)
#define D9(f, a, ...) f(a), D8(f, __VA_ARGS__)
#define D10(f, a, ...) f(a), D9(f, __VA_ARGS__)
#define D11(f, a, ...) f(a), D10(f, __VA_ARGS__)
#define D12(f, a, ...) f(a), D11(f, __VA_ARGS__)
#define D13(f, a, ...) f(a), D12(f, __VA_ARGS__)

#define TYPED(name) TYPE_##name name

#define TYPE_code int
#define TYPE_color int
#define TYPE_count COUNT_TYPE
#define TYPE_dest int
#define TYPE_key int
#define TYPE_recvcount COUNT_TYPE
#define TYPE_recvtag int
#define TYPE_reorder int
#define TYPE_required int
#define TYPE_root int
#define TYPE_sendcount COUNT_TYPE
#define TYPE_sendtag int
#define TYPE_source int
#define TYPE_tag int
#define TYPE_argc int *
#define TYPE_flag int *
#define TYPE_indices int *
#define TYPE_outcount int *
#define TYPE_provided int *
#define TYPE_size COUNT_TYPE *
#define TYPE_which int *
#define TYPE_degrees const int *
#define TYPE_destinations const int *
#define TYPE_dimensions const int *
#define TYPE_periods const int *
#define TYPE_recvcounts const COUNT_TYPE *
#define TYPE_recvoffsets const OFFSET_TYPE *
#define TYPE_sendcounts const COUNT_TYPE *
#define TYPE_sendoffsets const OFFSET_TYPE *
#define TYPE_sendweights const int *
#define TYPE_sources const int *
#define TYPE_weights const int *
#define TYPE_argv char ***
#define TYPE_sendbuf const void *
#define TYPE_recvbuf void *
#define TYPE_bridge MPI_Comm
#define TYPE_comm MPI_Comm
#define TYPE_newcomm MPI_Comm *
#define TYPE_oldcomm MPI_Comm *
#define TYPE_recvtype MPI_Datatype
#define TYPE_sendtype MPI_Datatype
#define TYPE_type MPI_Datatype
#define TYPE_recvtypes const MPI_Datatype *
#define TYPE_sendtypes const MPI_Datatype *
#define TYPE_members MPI_Group
#define TYPE_info MPI_Info
#define TYPE_message MPI_Message *
#define TYPE_op MPI_Op
#define TYPE_request MPI_Request *
#define TYPE_requests MPI_Request *
#define TYPE_status MPI_Status *
#define TYPE_statuses MPI_Status *
#define TYPE_handle MPI_Request
#define TYPE_name const char *
#define TYPE_arguments char **
#define TYPE_expected const void *
#define TYPE_unit OFFSET_TYPE
#define TYPE_place MPI_Aint
#define TYPE_recvplaces const MPI_Aint *
#define TYPE_sendplaces const MPI_Aint *
#define TYPE_window MPI_Win
#define TYPE_newwindow MPI_Win *
#define TYPE_offset MPI_Offset
#define TYPE_file MPI_File
#define TYPE_newfile MPI_File *
/* clang-format on */
