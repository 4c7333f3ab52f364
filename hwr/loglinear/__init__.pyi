from .classifier import LogLinearClassifier as LogLinearClassifier
from .conditioning import diagnose as diagnose
from .discrimination import maximize_bounded_discrimination as maximize_bounded_discrimination
from .discrimination import maximize_discrimination as maximize_discrimination
from .histories import Histories as Histories
from .likelihood import maximize_likelihood as maximize_likelihood
