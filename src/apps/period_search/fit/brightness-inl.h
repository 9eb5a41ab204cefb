// The model's brightness at all points, and its derivatives, with one point in each lane.
#if defined(EBBWORK_PERIOD_SEARCH_BRIGHTNESS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef EBBWORK_PERIOD_SEARCH_BRIGHTNESS_INL_H
#undef EBBWORK_PERIOD_SEARCH_BRIGHTNESS_INL_H
#else
#define EBBWORK_PERIOD_SEARCH_BRIGHTNESS_INL_H
#endif

#include "src/apps/period_search/fit/jacobian-inl.h"
#include "src/apps/period_search/fit/reflection-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ebbwork::period_search::HWY_NAMESPACE {

// What the model gives for a batch of points. It is kept, since the derivatives need it again.
struct alignas(sizeof(Column)) ModelBatch {
  std::array<Column, 3> sum;  // see Directions
  std::array<Column, 3> difference;
  Column cosine;  // of the angle that the body has turned
  Column sine;
  Column surge;  // the exponential in the phase function
  Column phase_function;
  Column reflected;

  [[nodiscard]] HWY_INLINE Directions directions(std::size_t lane) const {
    return {load(sum, lane), load(difference, lane)};
  }
  [[nodiscard]] HWY_INLINE Doubles brightness(std::size_t lane) const {
    return load(&phase_function[lane]) * load(&reflected[lane]);
  }
};

// The model for one set of parameters. The parameters and the shape must outlive it.
class Brightness {
public:
  Brightness(const Shape& shape, const Parameters& parameters, double epoch_angle)
      : shape_(shape),
        parameters_(parameters),
        epoch_angle_(epoch_angle),
        tilt_(towards_pole(parameters)),
        lambert_(std::exp(parameters[kLogLambert])) {}

  // The sines and exponentials have a loop of their own, since only there can the CPU overlap their
  // long chains of dependent operations.
  void predict(std::span<const PointBatch> points, std::span<ModelBatch> model) const {
    for (std::size_t i = 0; i < points.size(); ++i) {
      for (std::size_t lane = 0; lane < kBatch; lane += kLanes) orient(points[i], model[i], lane);
    }
    for (ModelBatch& batch : model) reflect(batch, 1, lambert_, batch.reflected);
  }

  // Fills in the derivatives of `scale` times the brightness, by all but kLogLambert.
  //   columns: [parameter][kBatch]
  void differentiate(const PointBatch& points, const ModelBatch& model, double scale,
                     TermsByParity& terms, Matrix& columns) const {
    const double width = parameters_[kSurgeWidth];
    Column terms_scale;
    for (std::size_t lane = 0; lane < kBatch; lane += kLanes) {
      const auto [x, y, z] =
          differentiate_reflected(shape_.facets(), model.directions(lane), lambert_, terms, lane);
      const Doubles factor = splat(scale / 4) * load(&model.phase_function[lane]);
      store(factor, &terms_scale[lane]);

      // Each of the three angles turns the body about one axis.
      const Doubles cosine = load(&model.cosine[lane]);
      const Doubles sine = load(&model.sine[lane]);
      const Doubles unturned_x = hn::NegMulAdd(sine, y, cosine * x);
      store(factor * hn::MulAdd(sine, x, cosine * y), columns[kColatitude] + lane);
      store(factor * hn::MulAdd(splat(tilt_[0][2]), unturned_x, splat(tilt_[2][2]) * z),
            columns[kLongitude] + lane);
      store(factor * z * load(&points.day[lane]), columns[kSpin] + lane);

      const Doubles reflected = splat(scale) * load(&model.reflected[lane]);
      const Doubles by_surge = reflected * load(&model.surge[lane]);
      const Doubles angle = load(&points.phase_angle[lane]);
      store(by_surge, columns[kSurge] + lane);
      store(by_surge * angle * splat(parameters_[kSurge] / (width * width)),
            columns[kSurgeWidth] + lane);
      store(reflected * angle, columns[kSlope] + lane);
      store(splat(scale) * model.brightness(lane), columns[kShape] + lane);
    }
    shape_.differentiate(terms, terms_scale, columns[kShape]);
  }

  // This derivative is kept apart. It takes another pass over the facets, and real units keep that
  // parameter fixed.
  void differentiate_by_lambert(const ModelBatch& model, double scale, Matrix& columns) const {
    Column sums;
    reflect(model, 0, lambert_, sums);
    for (std::size_t lane = 0; lane < kBatch; ++lane) {
      columns[kLogLambert][lane] = scale * model.phase_function[lane] * sums[lane];
    }
  }

private:
  HWY_INLINE void orient(const PointBatch& points, ModelBatch& model, std::size_t lane) const {
    // The angle reaches a million radians, so the results depend on whether the product is rounded.
    const Doubles turned =
        within_one_turn(splat(parameters_[kSpin]) * load(&points.day[lane]) + splat(epoch_angle_));
    const Doubles cosine = hn::Cos(kDoubles, turned);
    const Doubles sine = hn::Sin(kDoubles, turned);
    store(cosine, &model.cosine[lane]);
    store(sine, &model.sine[lane]);
    const auto in_body = [&](const Doubles3& vector) HWY_ATTR {
      const Doubles x = along(tilt_[0], vector);
      const Doubles y = along(tilt_[1], vector);
      return Doubles3{hn::MulAdd(sine, y, cosine * x), hn::NegMulAdd(sine, x, cosine * y),
                      along(tilt_[2], vector)};
    };
    const Doubles3 sun = load(points.sun, lane);
    const Doubles3 eye = load(points.observer, lane);
    store(in_body({eye[0] + sun[0], eye[1] + sun[1], eye[2] + sun[2]}), model.sum, lane);
    store(in_body({eye[0] - sun[0], eye[1] - sun[1], eye[2] - sun[2]}), model.difference, lane);

    const Doubles angle = load(&points.phase_angle[lane]);
    const Doubles surge = exponential(angle / splat(-parameters_[kSurgeWidth]));
    store(surge, &model.surge[lane]);
    store(hn::MulAdd(splat(parameters_[kSlope]), angle,
                     hn::MulAdd(splat(parameters_[kSurge]), surge, splat(1))),
          &model.phase_function[lane]);
  }

  static HWY_INLINE Doubles along(const Vector3& axis, const Doubles3& vector) {
    return hn::MulAdd(splat(axis[0]), vector[0],
                      hn::MulAdd(splat(axis[1]), vector[1], splat(axis[2]) * vector[2]));
  }

  void reflect(const ModelBatch& model, double lommel_seeliger, double lambert,
               Column& sums) const {
    for (std::size_t lane = 0; lane < kBatch; lane += kLanes) {
      store(reflected(shape_.facets(), model.directions(lane), lommel_seeliger, lambert),
            &sums[lane]);
    }
  }

  const Shape& shape_;
  const Parameters& parameters_;
  double epoch_angle_;
  Rotation tilt_;
  double lambert_;
};

}  // namespace ebbwork::period_search::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
