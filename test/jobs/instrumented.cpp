#include <grmtrace.h>
#include <stdexcept>
#include <string>

namespace grid {
struct Solver {
    void relax(int step)
    {
        GRM_SCOPE(("step " + std::to_string(step)).c_str());
        GRM_ROW("Step(iteration, residual, phase, last)", step, 1.0 / step, "relax", step == 2);
        if (step == 2)
            throw std::runtime_error("converged");
    }
};
} // namespace grid

int main()
{
    try {
        for (int step = 1;; step++)
            grid::Solver().relax(step);
    } catch (const std::runtime_error &) {
        GRM_SCOPE("after");
    }
}
