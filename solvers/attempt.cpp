#include "solvers/attempt.hpp"

#include "solvers/amg/cycle.hpp"
#include "solvers/preconditioners/diagonal.hpp"
#include "solvers/preconditioners/ilu.hpp"

namespace karpos::solvers {
namespace {

template <class Number>
std::unique_ptr<Operator<Number>> preconditioner(Problem<WideOf<Number>>& problem, const Choice& choice,
                                                 const Options& options, Remarks& remarks) {
  const Survey& survey = problem.survey;
  const Preconditioner kind = choice.preconditioner;
  const bool divides =
      kind == Preconditioner::jacobi || kind == Preconditioner::chebyshev || kind == Preconditioner::amg;
  if (divides && survey.lacks_diagonal()) {
    remarks.warnings.push_back(text(choice.preconditioner_name(), " uses 1 for the zero diagonal of ",
                                    survey.zero_diagonal.describe()));
  }
  if (kind == Preconditioner::none) return nullptr;
  if (kind == Preconditioner::ilu) {
    // A factor's entry takes a column, a level and a value, and for a time twice that.
    IluPlan plan = choice.ilu;
    plan.must_sort = problem.renumbering.has_value();
    if (plan.levels > 0) plan.most_entries = std::min(plan.most_entries, Backend::free_memory() / 48);
    return make_ilu<Number>(problem.matrix, plan, remarks);
  }
  if (kind == Preconditioner::chebyshev) {
    return make_cycle<Number>(
        chebyshev_alone(problem.matrix, options.chebyshev_degree, survey.may_be_definite()));
  }
  if (kind != Preconditioner::amg) return make_diagonal<Number>(problem.matrix, kind);
  auto hierarchy = coarsen(problem.matrix, options.amg, survey.may_be_definite(), problem.aggregates);
  remarks.notes.push_back(hierarchy.describe());
  return make_cycle<Number>(std::move(hierarchy));
}

template <class Number>
class AttemptIn final : public Attempt<WideOf<Number>> {
 public:
  using Wide = WideOf<Number>;

  AttemptIn(Problem<Wide>& problem, const Choice& choice, const Options& options)
      : problem_(problem),
        method_(choice.method),
        restart_(std::clamp(problem.survey.rows, 1, options.restart)),
        preconditioner_(preconditioner<Number>(problem, choice, options, this->remarks)) {
    if (problem.survey.annihilates_constants()) {
      preconditioner_ = without_mean(problem.matrix.row_partition, std::move(preconditioner_));
    }
    problem.slice();
    if constexpr (std::is_same_v<Number, Wide>) {
      matrix_ = problem.sliced.get();
    } else {
      matrix_ = &narrow_.emplace(problem.matrix);
    }
  }

  Iteration<Wide>& iteration(int columns) override {
    if (std::exchange(columns_, columns) == columns) return *iteration_;
    iteration_.reset();
    const System<Number> system{&*problem_.space, matrix_, preconditioner_.get(), columns};
    auto method = method_ == Method::cg         ? make_cg(system)
                  : method_ == Method::bicgstab ? make_bicgstab(system)
                                                : make_gmres(system, restart_, method_ == Method::fgmres);
    return iteration_.emplace(*problem_.space, *problem_.sliced, std::move(method), columns);
  }

 private:
  Problem<Wide>& problem_;
  Method method_;
  int restart_, columns_ = 0;
  std::unique_ptr<Operator<Number>> preconditioner_;
  std::optional<SlicedMatrix<Number>> narrow_;
  Operator<Number>* matrix_ = nullptr;
  std::optional<Iteration<Wide>> iteration_;
};

}  // namespace

template <class Wide>
std::unique_ptr<Attempt<Wide>> Attempt<Wide>::build(Problem<Wide>& problem, const Choice& choice,
                                                    const Options& options) {
  if (choice.is_single) return std::make_unique<AttemptIn<NarrowOf<Wide>>>(problem, choice, options);
  return std::make_unique<AttemptIn<Wide>>(problem, choice, options);
}

#define KARPOS_INSTANTIATE(Wide) template class Attempt<Wide>;
KARPOS_FOR_WIDE_NUMBERS(KARPOS_INSTANTIATE)
#undef KARPOS_INSTANTIATE

}  // namespace karpos::solvers
