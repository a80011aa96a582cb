module solver
    use grmtrace
contains
    subroutine relax(step)
        integer, intent(in) :: step

        call grmtrace_begin("sweep   ")
        call grmtrace_counter("residual", 1d0 / step)
        call grmtrace_row("Step(iteration, residual, phase, last)", step, 1d0 / step, "relax ", step == 2)
        call grmtrace_end()
    end subroutine
end module

subroutine finish()
    use grmtrace
    call grmtrace_pause()
    call grmtrace_mark("unseen")
    call grmtrace_resume()
    call grmtrace_mark("done")
end subroutine

program instrumented
    use solver
    call relax(1)
    call relax(2)
    call finish()
end program
