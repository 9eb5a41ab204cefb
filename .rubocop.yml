AllCops:
  TargetRubyVersion: 3.1
  NewCops: enable
  SuggestExtensions: false

Layout/LineLength:
  Max: 100

# As in the project's other languages.
Style/StringLiterals:
  EnforcedStyle: double_quotes
Style/StringLiteralsInInterpolation:
  EnforcedStyle: double_quotes

# Length is a matter for review here, as it is in the other languages.
Metrics:
  Enabled: false

# The two elements of an operator are a and b throughout the project.
Naming/MethodParameterName:
  AllowedNames: [a, b]

# The gem is not published on a server.
Gemspec/RequireMFA:
  Enabled: false
