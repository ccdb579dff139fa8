function [J, grad] = nnCostFunction(w, n, H, K, X, y, lambda)
  % The formulas of docs/course.md, with an example in each column.
  g = @(z) 1 ./ (1 + exp(-z));
  m = rows(X);
  T1 = reshape(w(1:H * (n + 1)), H, []);
  T2 = reshape(w(numel(T1) + 1:end), K, []);
  Y = (1:K)' == y(:)';
  a1 = [ones(1, m); X'];
  a2 = [ones(1, m); g(T1 * a1)];
  h = g(T2 * a2);
  P1 = T1 .* (0:n > 0);
  P2 = T2 .* (0:H > 0);
  J = (lambda / 2 * sumsq([P1(:); P2(:)]) - sum(log(h(Y))) - sum(log(1 - h(!Y)))) / m;
  back = T2' * (h - Y) .* a2 .* (1 - a2);
  grad = [vec(back(2:end, :) * a1' + lambda * P1); vec((h - Y) * a2' + lambda * P2)] / m;
end
