"""Which of a checker's errors count. Checkers are often wrong about dynamic code."""

from ai_lsp.gate.grading.grader import Grade, Graded, grade, unchecked_parts

__all__ = ["Grade", "Graded", "grade", "unchecked_parts"]
