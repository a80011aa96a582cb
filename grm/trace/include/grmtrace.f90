! Instrument a Fortran program by hand. grmtrace.h says what each procedure does.
! With another compiler than the one that built this project, compile this file with the program.
module grmtrace
    use, intrinsic :: iso_c_binding
    implicit none
    private
    public :: grmtrace_begin, grmtrace_end, grmtrace_mark, grmtrace_counter, grmtrace_row
    public :: grmtrace_send, grmtrace_receive, grmtrace_set_rank, grmtrace_pause, grmtrace_resume

    integer, parameter :: max_values = 16, max_text = 1023
    integer(c_int), parameter :: an_integer = 1, a_real = 2, a_text = 3

    type, bind(c) :: tagged
        integer(c_int) :: tag
        integer(c_int64_t) :: word
    end type

    interface
        subroutine grmtrace_begin(name)
            character(*), intent(in) :: name
        end subroutine
        subroutine grmtrace_end() bind(c)
        end subroutine
        subroutine grmtrace_mark(name)
            character(*), intent(in) :: name
        end subroutine
        subroutine grmtrace_counter(name, value)
            import
            character(*), intent(in) :: name
            real(c_double), intent(in) :: value
        end subroutine
        subroutine grmtrace_send(peer, tag, bytes)
            import
            integer(c_int), intent(in) :: peer, tag
            integer(c_int64_t), intent(in) :: bytes
        end subroutine
        subroutine grmtrace_receive(peer, tag, bytes)
            import
            integer(c_int), intent(in) :: peer, tag
            integer(c_int64_t), intent(in) :: bytes
        end subroutine
        subroutine grmtrace_set_rank(rank) bind(c)
            import
            integer(c_int), value :: rank
        end subroutine
        subroutine grmtrace_pause() bind(c)
        end subroutine
        subroutine grmtrace_resume() bind(c)
        end subroutine
        subroutine grmtrace_values(table, count, values)
            import
            character(*), intent(in) :: table
            integer(c_int), intent(in) :: count
            type(tagged), intent(in) :: values(*)
        end subroutine
    end interface

contains

    ! call grmtrace_row("Step(iteration, residual)", i, r)
    recursive subroutine grmtrace_row(table, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p)
        character(*), intent(in) :: table
        class(*), intent(in), optional :: a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p
        character(max_text + 1), target :: texts(max_values)
        type(tagged) :: values(max_values)
        integer(c_int) :: count

        count = 0
        call add(a); call add(b); call add(c); call add(d)
        call add(e); call add(f); call add(g); call add(h)
        call add(i); call add(j); call add(k); call add(l)
        call add(m); call add(n); call add(o); call add(p)
        call grmtrace_values(table, count, values)

    contains

        recursive subroutine add(x)
            class(*), intent(in), optional :: x
            integer :: length

            if (.not. present(x)) return
            count = count + 1
            select type (x)
            type is (integer(c_int8_t))
                values(count) = tagged(an_integer, x)
            type is (integer(c_int16_t))
                values(count) = tagged(an_integer, x)
            type is (integer(c_int32_t))
                values(count) = tagged(an_integer, x)
            type is (integer(c_int64_t))
                values(count) = tagged(an_integer, x)
            type is (logical)
                values(count) = tagged(an_integer, merge(1, 0, x))
            type is (real(c_float))
                values(count) = tagged(a_real, transfer(real(x, c_double), 0_c_int64_t))
            type is (real(c_double))
                values(count) = tagged(a_real, transfer(x, 0_c_int64_t))
            type is (character(*))
                length = min(len_trim(x), max_text)
                texts(count)(:length) = x(:length)
                texts(count)(length + 1:length + 1) = c_null_char
                values(count) = tagged(a_text, transfer(c_loc(texts(count)), 0_c_int64_t))
            class default
                count = count - 1 ! so the row is refused, for having too few values
            end select
        end subroutine
    end subroutine
end module
