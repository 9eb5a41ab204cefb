#include <cmath>

#include "src/apps/period_search/fit/fit.h"
#include "src/apps/period_search/fit/least_squares.h"

namespace ebbwork::period_search {
namespace {

// Takes one point and one facet at a time.
class ReferenceFit : public planner::Reference<FitProblem> {
public:
  explicit ReferenceFit(const FitProblem& problem)
      : facets_(whole_mesh(problem.resolution.rows)),
        harmonics_(facets_.size()),
        areas_(facets_.size()) {
    for (const Harmonic& harmonic : problem.resolution.harmonics()) {
      for (std::size_t i = 0; i < facets_.size(); ++i) {
        harmonics_[i].push_back(harmonic.at(facets_[i].normal));
      }
    }
  }

private:
  // The model's brightness at one point, and if they are wanted, its derivative by each parameter.
  struct Prediction {
    double brightness = 0;
    double observed = 0;
    Parameters by = {};
  };

  Evaluation evaluate(const Observations& observations, const FitSettings& settings,
                      const Parameters& parameters) override {
    Evaluation result;
    for (std::size_t i = 0; i < facets_.size(); ++i) {
      double exponent = 0;
      for (std::size_t h = 0; h < harmonics_[i].size(); ++h) {
        exponent += parameters[kShape + h] * harmonics_[i][h];
      }
      areas_[i] = facets_[i].area * std::exp(exponent);
      result.total_area += areas_[i];
      for (std::size_t axis = 0; axis < 3; ++axis) {
        result.gap[axis] += areas_[i] * facets_[i].normal[axis];
      }
    }
    for (const CurveHeader& curve : observations.curves) {
      predict_curve<false>(observations, curve, settings, parameters);
      for (const Prediction& point : predictions_) {
        const double residual = curve.residual_scale * (point.observed - point.brightness);
        result.squared_residuals += residual * residual;
      }
    }
    gap_ = result.gap;
    return result;
  }

  void linearise(const Observations& observations, const FitSettings& settings,
                 const Parameters& parameters) override {
    equations_ = LeastSquares(settings.free.size());
    std::vector<double> row(settings.free.size());
    const auto add = [&](const Parameters& derivatives, double residual, double scale) {
      for (std::size_t i = 0; i < row.size(); ++i) row[i] = scale * derivatives[settings.free[i]];
      equations_.add(row, scale * residual);
    };
    for (const CurveHeader& curve : observations.curves) {
      predict_curve<true>(observations, curve, settings, parameters);
      for (const Prediction& point : predictions_) {
        add(point.by, point.observed - point.brightness, curve.residual_scale);
      }
    }
    for (std::size_t axis = 0; axis < 3; ++axis) {
      Parameters by{};
      for (std::size_t i = 0; i < facets_.size(); ++i) {
        add_shape_derivatives(i, areas_[i] * facets_[i].normal[axis], by);
      }
      by[kShape] = gap_by_size(gap_, predictions_.back().by[kShape])[axis];
      add(by, -gap_[axis], settings.gap_scale);
    }
  }

  bool solve(double damping, std::span<double> changes) override {
    return equations_.solve(damping, changes);
  }

  template <bool kDerivatives>
  void predict_curve(const Observations& observations, const CurveHeader& curve,
                     const FitSettings& settings, const Parameters& parameters) {
    predictions_.clear();
    Prediction total;
    for (std::size_t i = 0; i < curve.points; ++i) {
      const PointBatch& batch = observations.batches[curve.first_batch + i / kBatch];
      const Prediction& point = predictions_.emplace_back(
          predict<kDerivatives>(batch, i % kBatch, settings.epoch_angle, parameters));
      total.brightness += point.brightness;
      for (std::size_t k = 0; kDerivatives && k < kMostParameters; ++k) total.by[k] += point.by[k];
    }
    if (curve.absolute) return;
    const double scale = curve.total_brightness / total.brightness;
    for (Prediction& point : predictions_) {
      for (std::size_t k = 0; kDerivatives && k < kMostParameters; ++k) {
        point.by[k] = scale * (point.by[k] - point.brightness * total.by[k] / total.brightness);
      }
      point.by[kShape] = 0;
      point.brightness *= scale;
    }
  }

  template <bool kDerivatives>
  [[nodiscard]] Prediction predict(const PointBatch& batch, std::size_t lane, double epoch_angle,
                                   const Parameters& parameters) const {
    const double day = batch.day[lane];
    const Rotation tilt = towards_pole(parameters);
    const Rotation turn = about_pole(parameters[kSpin] * day + epoch_angle);
    const auto in_body = [&](const std::array<Column, 3>& direction) {
      return turn * (tilt * Vector3{direction[0][lane], direction[1][lane], direction[2][lane]});
    };
    const Vector3 sun = in_body(batch.sun);
    const Vector3 observer = in_body(batch.observer);
    const double angle = batch.phase_angle[lane];
    const double width = parameters[kSurgeWidth];
    const double surge = std::exp(-angle / width);
    const double phase_function = 1 + parameters[kSurge] * surge + parameters[kSlope] * angle;
    const double lambert = std::exp(parameters[kLogLambert]);

    Prediction point{.observed = batch.brightness[lane]};
    double reflected = 0;
    Vector3 by_turning = {};  // the derivatives of `reflected` by turns about the body's axes
    for (std::size_t i = 0; i < facets_.size(); ++i) {
      const Vector3& normal = facets_[i].normal;
      const double mu = dot(normal, observer);
      const double mu0 = dot(normal, sun);
      if (mu <= kLeastCosine || mu0 <= kLeastCosine) continue;
      const double share = areas_[i] * scattering(mu, mu0, lambert);
      reflected += share;
      if (!kDerivatives) continue;
      add_shape_derivatives(i, phase_function * share, point.by);
      point.by[kLogLambert] += phase_function * lambert * areas_[i] * mu * mu0;
      const double by_mu = std::pow(mu0 / (mu + mu0), 2) + lambert * mu0;
      const double by_mu0 = std::pow(mu / (mu + mu0), 2) + lambert * mu;
      for (std::size_t axis = 0; axis < 3; ++axis) {
        by_turning[axis] +=
            areas_[i] * (by_mu * cross(normal, observer)[axis] + by_mu0 * cross(normal, sun)[axis]);
      }
    }
    point.brightness = phase_function * reflected;
    // Each of the three angles turns the body about one axis.
    point.by[kColatitude] = phase_function * dot(by_turning, turn * Vector3{0, 1, 0});
    point.by[kLongitude] = phase_function * dot(by_turning, turn * (tilt * Vector3{0, 0, 1}));
    point.by[kSpin] = phase_function * by_turning[2] * day;
    point.by[kSurge] = surge * reflected;
    point.by[kSurgeWidth] = parameters[kSurge] * angle * surge / (width * width) * reflected;
    point.by[kSlope] = angle * reflected;
    return point;
  }

  // Adds the derivatives of a term that is proportional to that facet's area.
  void add_shape_derivatives(std::size_t facet, double term, Parameters& derivatives) const {
    for (std::size_t h = 0; h < harmonics_[facet].size(); ++h) {
      derivatives[kShape + h] += term * harmonics_[facet][h];
    }
  }

  std::vector<Facet> facets_;
  std::vector<std::vector<double>> harmonics_;  // [facet][harmonic]
  std::vector<double> areas_;
  Vector3 gap_ = {};
  std::vector<Prediction> predictions_;  // of one curve
  LeastSquares equations_;
};

}  // namespace

const planner::Variants<FitProblem>& FitProblem::variants() {
  return planner::variant_list<FitProblem, ReferenceFit, add_highway_fit>();
}

}  // namespace ebbwork::period_search
