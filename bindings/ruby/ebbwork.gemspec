# frozen_string_literal: true

# CMake's target "gem" builds from this, in a copy of the folder that has the C library too.
Gem::Specification.new do |gem|
  gem.name = "ebbwork"
  gem.version = ENV.fetch("EBBWORK_VERSION")
  gem.summary = "Arrays and matrices that sort, scan, reduce and multiply on a CPU or a GPU"
  gem.authors = ["The ebbwork authors"]
  gem.license = "MIT"
  gem.platform = Gem::Platform::CURRENT
  gem.required_ruby_version = ">= 3.1"
  gem.files = Dir["LICENSE", "{lib,sig}/**/*"]
  gem.add_dependency "fiddle", "~> 1.1"
end
