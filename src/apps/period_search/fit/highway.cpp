#include "kernels/common/simd_targets.h"
#include "src/apps/period_search/fit/fit.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "src/apps/period_search/fit/highway.cpp"
#include <hwy/foreach_target.h>

#include "src/apps/period_search/fit/brightness-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ebbwork::period_search::HWY_NAMESPACE {
namespace {

// The factor that gives the model the observed mean of a relative curve.
double scale_to(const CurveHeader& curve, std::span<const ModelBatch> model) {
  if (curve.absolute) return 1;
  Column sums;
  for (std::size_t lane = 0; lane < kBatch; lane += kLanes) {
    Doubles sum = zeros();
    for (std::size_t i = curve.first_batch; i < curve.end_batch(); ++i) {
      sum += model[i].brightness(lane);
    }
    store(sum, &sums[lane]);
  }
  return curve.total_brightness / sum_of(sums);
}

HWY_INLINE Doubles residuals(const CurveHeader& curve, double scale, const PointBatch& points,
                             const ModelBatch& model, std::size_t lane) {
  return splat(curve.residual_scale) *
         hn::NegMulAdd(splat(scale), model.brightness(lane), load(&points.brightness[lane]));
}

// The variants differ in how many rows of the normal equations they keep in registers. That changes
// no result.
template <std::size_t kRows>
class HighwayFit : public FitProblem::Kernel {
public:
  static std::optional<double> estimate(const FitProblem& /*problem*/) {
    return (kRows == kSumRegisters / 3 ? 0.9 : 1) / (2 + kLanes);
  }

  explicit HighwayFit(const FitProblem& problem)
      : shape_(problem.resolution), terms_(shape_.make_terms()) {}

private:
  Evaluation evaluate(const Observations& observations, const FitSettings& settings,
                      const Parameters& parameters) override {
    Evaluation result = shape_.set(parameters);
    gap_ = result.gap;
    model_.resize(observations.batches.size());
    Brightness(shape_, parameters, settings.epoch_angle).predict(observations.batches, model_);
    Column squares{};
    for (const CurveHeader& curve : observations.curves) {
      const double scale = scale_to(curve, model_);
      for (std::size_t lane = 0; lane < kBatch; lane += kLanes) {
        Doubles sum = load(&squares[lane]);
        for (std::size_t i = curve.first_batch; i < curve.end_batch(); ++i) {
          const Doubles residual =
              residuals(curve, scale, observations.batches[i], model_[i], lane);
          sum = hn::MulAdd(residual, residual, sum);
        }
        store(sum, &squares[lane]);
      }
    }
    result.squared_residuals = sum_of(squares);
    return result;
  }

  void linearise(const Observations& observations, const FitSettings& settings,
                 const Parameters& parameters) override {
    if (!jacobian_ || free_ != settings.free)
      jacobian_ = std::make_unique<Jacobian<kRows>>(settings.free);
    free_ = settings.free;
    jacobian_->equations().clear();
    const Brightness brightness(shape_, parameters, settings.epoch_angle);
    for (const CurveHeader& curve : observations.curves) {
      add_curve(curve, observations.batches, brightness);
    }
    const CurveHeader& last = observations.curves.back();
    const std::size_t lane = (last.points - 1) % kBatch;
    const double last_brightness =
        model_.back().phase_function[lane] * model_.back().reflected[lane];
    add_gap(settings.gap_scale, last.absolute ? last_brightness : 0);
  }

  bool solve(double damping, std::span<double> changes) override {
    return jacobian_->equations().solve(damping, changes);
  }

  void add_curve(const CurveHeader& curve, std::span<const PointBatch> points,
                 const Brightness& brightness) {
    const double scale = scale_to(curve, model_);
    const double row_scale = scale * curve.residual_scale;
    jacobian_->begin_curve(!curve.absolute);
    for (std::size_t i = curve.first_batch; i < curve.end_batch(); ++i) {
      brightness.differentiate(points[i], model_[i], row_scale, terms_, columns_);
      if (free_.has(kLogLambert))
        brightness.differentiate_by_lambert(model_[i], row_scale, columns_);
      // The derivative by the size is the brightness itself, unless the curve is scaled.
      Column scaled_brightness;
      for (std::size_t lane = 0; lane < kBatch; lane += kLanes) {
        store(load(columns_[kShape] + lane), &scaled_brightness[lane]);
        if (!curve.absolute) store(zeros(), columns_[kShape] + lane);
        store(residuals(curve, scale, points[i], model_[i], lane),
              columns_[kResidualColumn] + lane);
      }
      const std::size_t points_left = curve.points - (i - curve.first_batch) * kBatch;
      jacobian_->add_batch(columns_, scaled_brightness, std::min(points_left, kBatch));
    }
    jacobian_->end_curve();
  }

  // The gap's three components are added as if they were the points of an absolute curve.
  void add_gap(double scale, double last_point_by_size) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      Parameters by = shape_.gap_derivatives(axis);
      by[kShape] = gap_by_size(gap_, last_point_by_size)[axis];
      for (std::size_t i = 0; i < free_.size(); ++i)
        columns_[free_[i]][axis] = scale * by[free_[i]];
      columns_[kResidualColumn][axis] = -scale * gap_[axis];
    }
    jacobian_->begin_curve(false);
    jacobian_->add_batch(columns_, {}, 3);
    jacobian_->end_curve();
  }

  // These three belong to the last evaluation.
  Shape shape_;
  std::vector<ModelBatch> model_;
  Vector3 gap_ = {};

  TermsByParity terms_;
  Matrix columns_{kColumns, kBatch};
  FreeParameters free_;  // those that jacobian_ is made for
  std::unique_ptr<Jacobian<kRows>> jacobian_;
};

void add_variants(planner::Variants<FitProblem>& variants) {
  constexpr device::SimdTarget kTarget{HWY_TARGET};
  variants.push_back(planner::variant_of<FitProblem, HighwayFit<4>>("four_rows", kTarget));
  variants.push_back(planner::variant_of<FitProblem, HighwayFit<8>>("eight_rows", kTarget));
}

}  // namespace
}  // namespace ebbwork::period_search::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ebbwork::period_search {

HWY_EXPORT(add_variants);

void add_highway_fit(planner::Variants<FitProblem>& variants) {
  kernels::add_for_each_target<FitProblem>(HWY_DISPATCH_TABLE(add_variants), variants);
}

}  // namespace ebbwork::period_search
#endif
