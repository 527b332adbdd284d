/* The boundary between nestim and its plugins, in plain C.
 *
 * A plugin is a shared library named KIND-NAME.so that exports one constant, nestim_entry,
 * or such a constant that a program hands to the registry.
 *  - A struct with a `size` only ever grows at its end, and a new member's zero means "as before".
 *    Its reader takes the members beyond `size` as zero, and passes over those that it does not
 *    know. What a host must not pass over comes with a flag: an unknown flag refuses the plugin.
 *    Other structs never change.
 *  - No exception crosses the boundary: every failure is a nestim_status.
 *  - An instance belongs to one thread at a time; functions without one may run on any thread.
 *    A distribution never changes, and so all threads share it.
 *  - Evaluation never allocates. A library is never unloaded.
 *  - Pointers are valid for the call that receives them, unless a comment says otherwise.
 */
#ifndef NESTIM_ABI_NESTIM_H
#define NESTIM_ABI_NESTIM_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define NESTIM_ABI_VERSION 2
#define NESTIM_EXPORT __attribute__((visibility("default")))

typedef int32_t nestim_status;
enum {
  NESTIM_OK = 0,
  NESTIM_INFEASIBLE = 1,  /* no finite value at this point; outputs mean nothing; try another */
  NESTIM_STOP = 2,        /* the budget is spent: return the best point so far */
  NESTIM_UNSUPPORTED = 3, /* this request cannot be served */
  NESTIM_FAILED = 4       /* the plugin is broken; nestim_plugin.last_error says how */
};

/* ---- Columns of derivatives ---------------------------------------------------------------- */

/* A function of k variables at `order` 0 has one column, its value. At order 1 the k first
 * derivatives follow. At order 2 the second derivative (i, j), j <= i, follows as column
 * 1 + k + i (i + 1) / 2 + j. */

enum {
  NESTIM_BLOCK_ROWS = 128,   /* most rows in a call that returns columns, and the columns' stride */
  NESTIM_MAX_PARAMETERS = 32 /* of a distribution, its shift included: the bits of a mask */
};

/* ---- Distributions ------------------------------------------------------------------------- */

/* How a parameter answers a change of the response's units. */
enum {
  NESTIM_SHAPE = 0,     /* not at all, or in no simple way */
  NESTIM_LOCATION = 1,  /* x + c has c added to every location, and the other parameters of x */
  NESTIM_SCALE = 2,     /* c x has c scale */
  NESTIM_LOG_SCALE = 3, /* c x has log_scale + log c */
  NESTIM_SHIFT = 4,     /* a location at which the support starts; only the first parameter */
  NESTIM_RATE = 5       /* c x has rate / c */
};

/* Its size is nestim_distribution.parameter_size. */
typedef struct nestim_parameter {
  const char* name;
  uint32_t role;
  double lower, upper; /* the open domain; may be infinite */
} nestim_parameter;

enum { NESTIM_LOG_PDF = 0, NESTIM_LOG_CDF = 1, NESTIM_LOG_SF = 2 };

typedef struct nestim_block {
  size_t rows;
  const double* x;                 /* finite */
  const double* weights;           /* NULL for ones */
  const double* const* parameters; /* each points to one value, or to one per row */
  uint32_t varying;                /* bit k is set if parameter k has one value per row */
  uint32_t size;                   /* 0 stands for a struct that ends with `scratch` */
  const double* const* data;       /* the rows of each of nestim_distribution.data */
  double* scratch;                 /* nestim_distribution.scratch_size values, this call's own */
} nestim_block;

/* Values with their weighted moments, from which to guess parameters. */
typedef struct nestim_sample {
  size_t rows;
  const double* x;
  const double* weights; /* NULL for ones */
  double units;          /* the sum of the weights */
  double min, max, mean, sd, skewness;
  uint32_t size;             /* 0 stands for a struct that ends with `data` */
  const double* const* data; /* as nestim_block.data */
} nestim_sample;

/* At any parameters, a sample's mean log-density is that of these two values plus the constant. */
typedef struct nestim_condensed {
  double low, high, constant;
} nestim_condensed;

enum { NESTIM_LOWER = 0, NESTIM_UPPER = 1 };

enum {
  NESTIM_END_NONE = 0,      /* the support runs on for ever */
  NESTIM_END_CONSTANT = 1,  /* at `value` */
  NESTIM_END_PARAMETER = 2, /* at parameter number `parameter` */
  NESTIM_END_FUNCTION = 3   /* where nestim_distribution.end_rows says */
};

enum {
  NESTIM_END_IS_MODE = 1, /* the density never rises away from it, whatever the parameters */
  NESTIM_END_CLOSED = 2,  /* the end itself is in the support */
  NESTIM_END_IS_ATOM = 4  /* a closed end of a density, which there gives a probability instead */
};

/* One end of the support. */
typedef struct nestim_end {
  uint32_t kind;
  uint32_t flags;
  uint32_t parameter;
  double value;
} nestim_end;

/* One of the sources that a row may have come from, such as a family within a mixture. */
typedef struct nestim_component {
  uint32_t first, count; /* the parameters that are its own */
  uint32_t described;    /* the one that a formula would describe, were it alone */
  nestim_end ends[2];    /* of its own support. All these count the parameters of the whole */
} nestim_component;

/* The density as x approaches an end. */
enum { NESTIM_CONTACT_ZERO = 0, NESTIM_CONTACT_FINITE = 1, NESTIM_CONTACT_POLE = 2 };

/* The host's random numbers. */
typedef struct nestim_random {
  uint32_t size;
  void* context;
  void (*uniform)(void* context, double* values, size_t count); /* in (0, 1) */
} nestim_random;

/* What a distribution is made from. */
typedef struct nestim_recipe {
  uint32_t size;
  uint32_t part_count;
  /* Other distributions, which outlive the one made. `functions` is each one's instance. */
  const struct nestim_plugin* const* parts;
  const double* options;                /* one value for each of nestim_plugin.options */
  const struct nestim_program* program; /* a typed formula, or NULL */
  const char* const* names;             /* of the program's parameters, then of its predictors */
} nestim_recipe;

enum {
  NESTIM_HAS_CDF = 1,  /* `rows` serves NESTIM_LOG_CDF and NESTIM_LOG_SF */
  NESTIM_GAUSSIAN = 2, /* the parameters are a mean and an sd: its regression is least squares */
  /* x is a whole number and the density a mass. The cdf is P(X <= x), the survival P(X > x), and a
   * quantile the least x whose cdf reaches the probability. */
  NESTIM_DISCRETE = 4,
  /* Its cdf integrates the density, and so costs a hundred times as much. */
  NESTIM_NUMERICAL_CDF = 8,
  NESTIM_LOCAL_ROLES = 16 /* each role holds within its component, but not for the whole */
};

enum { NESTIM_ANY_CHOICE = -1 };

/* A family of distributions. Every function but `create` is given `context`. */
typedef struct nestim_distribution {
  uint32_t size;
  uint32_t flags;
  uint32_t parameter_count;
  uint32_t parameter_size; /* sizeof(nestim_parameter): the stride of `parameters` */
  /* A model's formula describes the first parameter that is not a shift. */
  const nestim_parameter* parameters;
  nestim_end ends[2]; /* NESTIM_LOWER and NESTIM_UPPER */
  void* context;

  /* The function at each of at most NESTIM_BLOCK_ROWS rows, with derivatives in the parameters.
   * `columns` has room for order 2 and may be written in full. Weights are ignored. Outside the
   * support each log is -inf or 0, and the derivatives of the cdf and survival are 0. Infeasible
   * where a parameter is outside its domain, or the support is empty. */
  nestim_status (*rows)(void* context, uint32_t function, const nestim_block* block, uint32_t order,
                        double* columns);

  /* Members from here on may be NULL or 0. */

  /* The weighted sum of each column of NESTIM_LOG_PDF, over any number of rows, where no
   * parameter varies. `totals` has room for order 2. Infeasible if the value is not finite. */
  nestim_status (*sum)(void* context, const nestim_block* block, uint32_t order, double* totals);
  /* As `rows`, in three columns: the log-density, and its first and second derivatives in x. */
  nestim_status (*log_pdf_in_x)(void* context, const nestim_block* block, double* columns);
  /* The quantile at each probability block->x in (0, 1), for any number of rows. */
  nestim_status (*quantile)(void* context, const nestim_block* block, double* quantiles);
  /* A random value for each of any number of rows. block->x is unused. */
  nestim_status (*draw)(void* context, const nestim_block* block, const nestim_random* random,
                        double* values);

  /* As `rows`, for an end of NESTIM_END_FUNCTION. block->x is unused. At parameters that leave the
   * support without that end, it is infinite and its derivatives are 0. */
  nestim_status (*end_rows)(void* context, uint32_t side, const nestim_block* block, uint32_t order,
                            double* columns);
  /* NESTIM_CONTACT_..., quickly. Without it, an end that is a mode is finite and any other zero. */
  uint32_t (*contact)(void* context, uint32_t side, const double* parameters);

  /* Guess number `index` of the parameters, the likeliest first; unsupported past the last. A shift
   * is given by the caller, below sample->min, and kept. It may allocate. */
  nestim_status (*start)(void* context, const nestim_sample* sample, uint32_t index,
                         double* parameters);
  /* Sets parameter `index` to its maximum-likelihood value given the others, from the `exact` and
   * the right-`censored` rows (whose `parameters` and `scratch` are unused). Unsupported where the
   * family knows no closed form for that parameter with that censoring. */
  nestim_status (*conditional)(void* context, uint32_t index, const nestim_block* exact,
                               const nestim_block* censored, double* parameters);
  /* The term that pml adds to the log-likelihood, as totals of order 2. */
  nestim_status (*penalty)(void* context, const double* parameters, double* totals);
  /* For a family with sufficient statistics: lets two values stand in for the exact `sample`. It
   * may answer unsupported. */
  nestim_status (*condense)(void* context, const nestim_sample* sample, nestim_condensed* result);
  uint32_t conditional_mask; /* bit k is set if `conditional` serves parameter k */
  uint32_t penalty_mask;     /* bit k is set if `penalty` depends on parameter k */

  /* The same family with a shift as its first parameter: shifted-NAME. */
  const struct nestim_distribution* shifted;
  /* The distribution that it tends to as its shift, or else its shape, runs off without end. */
  const char* limit;

  /* The names of the columns that it reads beside x, such as "trials". */
  const char* const* data;
  uint32_t data_count;
  /* The doubles that a call needs to work in, those that it lends to its parts included. */
  size_t scratch_size;

  /* A table with `create` is only a maker of instances, and its other members are unused. An
   * instance is a table of its own, which lasts with its `shifted` until its `destroy`. Unsupported
   * where the recipe does not suit; nestim_plugin.last_error then says why. */
  nestim_status (*create)(const nestim_recipe* recipe, const struct nestim_distribution** instance);
  void (*destroy)(void* context);

  /* What each of `data` is where a plan names no column for it; NaN where it must name one. */
  const double* data_defaults;
  /* If not 0, the first of `data` is part of the response: a choice, from 0 to choice_count - 1.
   * Each function is then the joint one of x and that choice, so the two tails add up to the
   * choice's probability. At NESTIM_ANY_CHOICE, which quantiles need, it is that of x alone. */
  uint32_t choice_count;
  /* Why no parameters could give a row, as a sentence without its full stop; NULL if some could.
   * `data` has one value of each column, and x is NaN where only those are known. */
  const char* (*objection)(void* context, double x, const double* data);
  /* For any number of rows, what each alone suggests for the parameter that a formula describes,
   * inside its domain, and how many times that counts. Curves start from a fit to these.
   * block->parameters is unused. Without it the parameter's role decides. */
  nestim_status (*suggest)(void* context, const nestim_block* block, double* values,
                           double* weights);

  /* With several components the host seeks the best maximum among all that `start` leads to, at
   * which none has shrunk onto a few values. */
  const nestim_component* components;
  uint32_t component_count;
  /* As `rows`, in two columns for each component in turn: the probability that a row of this value
   * came from it, and its own log-density. `columns` has room for only these. */
  nestim_status (*shares)(void* context, const nestim_block* block, double* columns);
  /* The ways in which two components can change places and leave the distribution as it is. */
  uint32_t exchange_count;
  void (*exchange)(void* context, uint32_t index, double* parameters);
  /* Whether the parameters of a block of one row need that exchange to be in their usual order. */
  uint32_t (*is_out_of_order)(void* context, uint32_t index, const nestim_block* block);
} nestim_distribution;

/* ---- Curves -------------------------------------------------------------------------------- */

enum {
  NESTIM_OP_CONSTANT,  /* `constant` */
  NESTIM_OP_PARAMETER, /* number `left` */
  NESTIM_OP_PREDICTOR, /* number `left` */
  NESTIM_OP_ADD,
  NESTIM_OP_SUBTRACT,
  NESTIM_OP_MULTIPLY,
  NESTIM_OP_DIVIDE,
  NESTIM_OP_POWER,
  NESTIM_OP_NEGATE,
  NESTIM_OP_EXP,
  NESTIM_OP_LOG,
  NESTIM_OP_SQRT,
  NESTIM_OP_ABS,
  NESTIM_OP_SIGN,
  NESTIM_OP_SIN,
  NESTIM_OP_COS,
  NESTIM_OP_TAN,
  NESTIM_OP_ATAN,
  NESTIM_OP_TANH,
  NESTIM_OP_ERF,
  NESTIM_OP_CHAIN, /* a product that is 0 if either factor is, even if the other is not finite */
  NESTIM_OP_ERFC,
  NESTIM_OP_PNORM,    /* the standard normal cdf */
  NESTIM_OP_LOGISTIC, /* 1 / (1 + exp(-left)) */
  NESTIM_OP_LGAMMA,   /* NaN below 0 */
  NESTIM_OP_LOG1P,
  NESTIM_OP_EXPM1,
  NESTIM_OP_POLYGAMMA, /* derivative number `right` + 1 of lgamma at `left`; `right` is constant */
  /* The rest are NaN if either operand is. A comparison is otherwise 1 or 0. */
  NESTIM_OP_MIN,
  NESTIM_OP_MAX,
  NESTIM_OP_LESS,
  NESTIM_OP_LESS_EQUAL,
  NESTIM_OP_EQUAL
};

typedef struct nestim_operation {
  uint32_t code;
  uint32_t left, right; /* earlier operations */
  double constant;
} nestim_operation;

/* A typed formula with its derivatives, as plain data. */
typedef struct nestim_program {
  uint32_t parameter_count, predictor_count, operation_count;
  const nestim_operation* operations;
  const int32_t* outputs; /* the operation of each column up to order 2; -1 where it is zero */
} nestim_program;

enum { NESTIM_LOG_RESPONSE = 1 /* the curve describes the logarithm of the response */ };

typedef struct nestim_curve {
  uint32_t size;
  uint32_t flags;
  /* The formula evaluator leaves these empty: its program says. */
  uint32_t parameter_count, predictor_count;
  const char* const* parameters;
  const char* const* predictors; /* the names of the columns that it reads */
  uint32_t linear_mask;          /* parameters in which, together, the curve is linear */

  /* The variables of the derivatives are the parameters, followed by the predictors if
   * `in_predictors` is set. `program` is NULL for a compiled curve, and outlives the instance. */
  nestim_status (*create)(const nestim_program* program, uint32_t in_predictors, void** instance);
  void (*destroy)(void* instance);
  /* The predictors' values stay valid until the next call of bind. */
  nestim_status (*bind)(void* instance, const double* const* predictors, size_t rows);
  nestim_status (*set)(void* instance, const double* parameters);
  /* Points `columns` at the values for `count` <= NESTIM_BLOCK_ROWS rows from `first`, or at NULL
   * for a derivative that is always zero. They last until the next call, may be infinite or NaN,
   * and may be read up to the next multiple of 8 rows. */
  nestim_status (*rows)(void* instance, size_t first, size_t count, uint32_t order,
                        const double** columns);
  /* A guess from what the curve describes (the logarithm, if so flagged). May be NULL. */
  nestim_status (*start)(const double* const* predictors, const double* response, size_t rows,
                         double* parameters);
} nestim_curve;

/* ---- Functions to minimize ----------------------------------------------------------------- */

enum { NESTIM_GRADIENT = 1, NESTIM_HESSIAN = 2, NESTIM_ROOT = 4 };

/* A block-arrow Hessian, packed as a band with a border. Its rows and columns are the variables'
 * places. The first `banded` places are the blocks, one after another, so two of them that are
 * `width` or more apart have a second derivative of 0. The other `border` meet every place.
 *
 * Each row has width + border values. The first `width` are the band, from the diagonal to the
 * right; those that would leave the band are not used. The rest are the border's columns. So the
 * border's own square has both its triangles, and without a band the matrix is dense. */
typedef struct nestim_pattern {
  uint32_t size;
  uint32_t banded, width, border;
  const uint32_t* places; /* of each variable; NULL if that is its index, as for every minimizer */
} nestim_pattern;

/* A function of n variables at one point, in units of log-likelihood. The caller owns the arrays.
 * Whoever wants the Hessian or the root wants the gradient too. */
typedef struct nestim_evaluation {
  uint32_t size;
  uint32_t wanted;
  double value;
  double rounding;  /* differences of `value` below this are noise */
  double* gradient; /* n */
  double* hessian;  /* n by n, symmetric. Wanted with the root, it is only the Hessian less R'R */
  /* Least squares only: [R z], n by n + 1 by rows, from a QR of the Jacobian and residuals. R is
   * upper triangular, the gradient is R'z, and R'R is the Gauss-Newton Hessian. */
  double* root;
  /* How `hessian` is packed; NULL if it is dense. It never comes with the root, and only an
   * estimator with NESTIM_ARROW_ESTIMATOR or a method with NESTIM_TAKES_ARROW meets one. */
  const nestim_pattern* pattern;
} nestim_evaluation;

/* ---- Objectives without data --------------------------------------------------------------- */

typedef struct nestim_variable {
  const char* name;
  double start;        /* NaN where it has none */
  double lower, upper; /* may be infinite */
} nestim_variable;

enum {
  NESTIM_SUM_OF_SQUARES = 1, /* it serves NESTIM_ROOT too */
  NESTIM_BY_DIFFERENCES = 2  /* its derivatives come from its values */
};

/* The table of an objective plugin. Unlike a criterion, its value is in any units. */
typedef struct nestim_function {
  uint32_t size;
  uint32_t flags;
  /* `options` holds one value for each of nestim_plugin.options. */
  nestim_status (*create)(const double* options, void** instance);
  void (*destroy)(void* instance);
  /* They last as long as the instance, and depend on nothing but the options. */
  const nestim_variable* (*variables)(void* instance, uint32_t* count);
  /* Adds the function to an evaluation that starts at zero, and whose Hessian is dense. */
  nestim_status (*evaluate)(void* instance, const double* x, nestim_evaluation* total);
} nestim_function;

/* ---- Estimators ---------------------------------------------------------------------------- */

enum {
  NESTIM_FIXED = 1,
  NESTIM_HAS_PRIOR = 2,
  NESTIM_PENALISED = 4, /* the distribution's penalty depends on it */
  NESTIM_BOXED = 8      /* both its bounds are finite */
};

typedef struct nestim_coefficient {
  const char* name;
  uint32_t role;
  uint32_t flags;
} nestim_coefficient;

/* What a model is, as known from the plan alone. */
enum {
  NESTIM_MODEL_IDENTICAL = 1, /* every row has the same parameters */
  NESTIM_MODEL_EXACT = 2,     /* no censoring or rounding */
  NESTIM_MODEL_TRUNCATED = 4,
  NESTIM_MODEL_HAS_CDF = 8,
  NESTIM_MODEL_SHIFTED = 16, /* and neither the shift nor a penalised parameter is a formula */
  NESTIM_MODEL_SQUARES = 32, /* a least-squares regression */
  NESTIM_MODEL_ONE_CELL = 64 /* no parameter has a value per level */
};

/* Rows that share one shift. Values are measured from the least of them, as the shift is. */
typedef struct nestim_edge {
  uint32_t coefficient;
  double units_at_min; /* of exactly known values */
  double mean;
} nestim_edge;

/* rho(r), rho'(r) and rho''(r) of `count` residuals, each already divided by its sigma. */
typedef void (*nestim_loss)(void* context, const double* residuals, size_t count, double* value,
                            double* slope, double* curvature);

/* A model bound to data, as an estimator sees it. `theta` holds every coefficient. The add_
 * functions add minus a log-probability to an evaluation over all coefficients. */
typedef struct nestim_model {
  uint32_t size;
  uint32_t flags;
  void* context;
  uint32_t coefficient_count;
  const nestim_coefficient* coefficients;

  size_t rows;
  const double* response; /* of an exact model; measured from the same origin as theta */
  const double* weights;  /* units that each row stands for; NULL for ones */
  uint32_t edge_count;
  const nestim_edge* edges;

  nestim_status (*add_likelihood)(void* context, const double* theta, nestim_evaluation* total);
  nestim_status (*add_priors)(void* context, const double* theta, nestim_evaluation* total);
  nestim_status (*add_penalty)(void* context, const double* theta, nestim_evaluation* total);

  /* Identical models. `cuts` rise and divide the support into cut_count + 1 weighted cells. */
  nestim_status (*add_cells)(void* context, const double* theta, const double* cuts,
                             size_t cut_count, const double* weights, nestim_evaluation* total);
  /* As nestim_distribution.rows, at any x. */
  nestim_status (*distribution_rows)(void* context, uint32_t function, const double* theta,
                                     const double* x, size_t count, uint32_t order,
                                     double* columns);

  /* Least-squares models. */
  uint32_t predictor_count;
  const double* const* predictors;
  const double* sigma;                   /* of each response; NULL for ones */
  const double* const* predictor_sigmas; /* each NULL for ones */
  const double* pilot;                   /* the least-squares fit, or else the first guess */
  double pilot_sd;                       /* its residual standard deviation */
  /* Adds the weighted sum of a loss of the residuals. */
  nestim_status (*add_loss)(void* context, const double* theta, nestim_loss loss,
                            void* loss_context, nestim_evaluation* total);
  /* As nestim_curve.rows, at `count` points that the caller gives, with derivatives in the
   * coefficients and then the predictors. Models of one cell only. */
  nestim_status (*curve_rows)(void* context, const double* theta, const double* const* predictors,
                              size_t count, uint32_t order, const double** columns);
  /* Each row's (fitted - response) / sigma and, unless `jacobian` is NULL, its slopes in all
   * coefficients, one row after another. */
  nestim_status (*residuals)(void* context, const double* theta, double* residuals,
                             double* jacobian);
} nestim_model;

enum {
  NESTIM_IS_LIKELIHOOD = 1,    /* the criterion is minus the log-likelihood and nothing else */
  NESTIM_HAS_PROFILE = 2,      /* its curvature gives standard errors, and its rise intervals */
  NESTIM_NEEDS_PILOT = 4,      /* it starts from, or is scaled by, the least-squares fit */
  NESTIM_MANY_OPTIMA = 8,      /* search it from exact fits to subsets of the rows too */
  NESTIM_ARROW_ESTIMATOR = 16, /* it adds to a Hessian that has a nestim_pattern, too */
  NESTIM_COUNTS_PRIORS = 32    /* the priors are part of it, and so can stand in for rows */
};

typedef struct nestim_estimator {
  uint32_t size;
  uint32_t flags;
  /* `options` holds one value for each of nestim_plugin.options. */
  nestim_status (*create)(const double* options, void** instance);
  void (*destroy)(void* instance);
  /* Why it cannot take a model, of which only flags and coefficients are set; NULL if it can. */
  const char* (*objection)(void* instance, const nestim_model* model);
  /* The model lasts until the next call of bind. The criterion that users see is `*scale` times
   * the value that `evaluate` gives. */
  nestim_status (*bind)(void* instance, const nestim_model* model, double* scale);
  /* Adds the criterion to an evaluation that starts at zero. */
  nestim_status (*evaluate)(void* instance, const double* theta, nestim_evaluation* total);
  /* Whether only the likelihood depends on a coefficient, so that its closed form holds. */
  uint32_t (*follows_likelihood)(void* instance, const nestim_coefficient* coefficient);
} nestim_estimator;

/* ---- Minimizers ---------------------------------------------------------------------------- */

/* A function in a box, scaled so that a step of 1 in any variable is large but not absurd. */
typedef struct nestim_objective {
  uint32_t size;
  uint32_t dimension;
  void* context;
  const double* lower; /* may be infinite */
  const double* upper;
  double tolerance;         /* stop once the value can fall by no more than this */
  uint64_t max_evaluations; /* after which `evaluate` answers NESTIM_STOP */
  uint64_t seed;
  /* `x` must be finite and in the box. On NESTIM_OK, all that was wanted is finite. It may run
   * other minimizers, on this thread. */
  nestim_status (*evaluate)(void* context, const double* x, nestim_evaluation* evaluation);
  /* Moves `x` to the optimum in the box, for methods that need NESTIM_NEEDS_CLOSED_FORM. */
  nestim_status (*solve)(void* context, double* x);

  /* For a method with NESTIM_TAKES_ARROW to put in its evaluations, if it likes. May be NULL. */
  const nestim_pattern* pattern;

  /* Constraints c(x) = 0, followed by c(x) <= 0, for a method that takes them. */
  uint32_t equality_count, inequality_count;
  double constraint_tolerance; /* a constraint that is missed by no more than this is met */
  /* The value of each, and unless `jacobian` is NULL a row of `dimension` slopes for each. */
  nestim_status (*constraints)(void* context, const double* x, double* values, double* jacobian);
  /* Adds each one's Hessian, times its multiplier, to a dense `hessian`. May be NULL. */
  nestim_status (*add_constraint_hessians)(void* context, const double* x,
                                           const double* multipliers, double* hessian);
  uint32_t flags;
} nestim_objective;

enum {
  NESTIM_RAW = 1, /* nothing is scaled, and the method is to run once, as it was published */
  NESTIM_HALF_SQUARES = 2 /* the value is half the sum of the squared residuals behind the root */
};

enum {
  /* NESTIM_GRADIENT, NESTIM_HESSIAN, NESTIM_ROOT, and: */
  NESTIM_NEEDS_BOX = 8,
  NESTIM_NEEDS_CLOSED_FORM = 16
};

/* What a method can make use of. It is given nothing that it does not take. */
enum { NESTIM_TAKES_EQUALITIES = 1, NESTIM_TAKES_INEQUALITIES = 2, NESTIM_TAKES_ARROW = 4 };

/* One algorithm of a minimizer: NAME, or NAME:METHOD where `name` is not empty. */
typedef struct nestim_method {
  const char* name;
  const char* summary;
  uint32_t needs;
  uint32_t min_dimension, max_dimension;
  uint32_t takes;
} nestim_method;

/* What a minimizer says of its own run. The host judges the point for itself. */
typedef struct nestim_claim {
  uint32_t size;
  uint32_t success;
  const char* reason; /* a static phrase that completes "it stopped because ..." */
} nestim_claim;

typedef struct nestim_minimizer {
  uint32_t size;
  /* Method number `index`, lasting as long as the library; NULL past the last. */
  const nestim_method* (*method)(uint32_t index);
  nestim_status (*create)(uint32_t method, uint32_t dimension, const double* options,
                          void** instance);
  void (*destroy)(void* instance);
  /* `x` is the start, and then the best point, in the box. Infeasible if it met no finite value;
   * a spent budget is NESTIM_OK with no claim of success. */
  nestim_status (*minimize)(void* instance, const nestim_objective* objective, double* x,
                            nestim_claim* claim);
} nestim_minimizer;

/* ---- The entry ----------------------------------------------------------------------------- */

typedef struct nestim_option {
  const char* name;
  const char* summary;
  double fallback;     /* the default; NaN where the plugin decides from the data */
  double lower, upper; /* of a number */
  const char* choices; /* "a|b": the value is then the number of the choice. NULL for a number */
} nestim_option;

enum {
  NESTIM_KIND_DISTRIBUTION = 1,
  NESTIM_KIND_CURVE = 2,
  NESTIM_KIND_ESTIMATOR = 3,
  NESTIM_KIND_MINIMIZER = 4,
  NESTIM_KIND_KERNELS = 5, /* the framework's own vector code */
  NESTIM_KIND_OBJECTIVE = 6
};

enum { NESTIM_ONE_THREAD = 1 /* only the thread that asked for the plugin may call it */ };

typedef struct nestim_plugin {
  uint32_t abi_version; /* first in every version, so that a mismatch can be reported */
  uint32_t size;
  uint32_t kind;
  uint32_t option_count;
  const char* name;
  const char* summary;
  const void* functions; /* the nestim_distribution, nestim_curve, ... that `kind` names */
  const nestim_option* options;
  /* The cause of this thread's last NESTIM_FAILED. May be NULL. */
  const char* (*last_error)(void);
  /* The extension with a versioned identifier such as "vendor.feature/1", or NULL. May be NULL. */
  const void* (*extension)(const char* id);
  uint32_t flags;
} nestim_plugin;

extern NESTIM_EXPORT const nestim_plugin nestim_entry;

#ifdef __cplusplus
}
#endif

#endif
