"""SVD++ on the bipartite graph of users and items, whose edges are ratings.

    rating(u, i) = b_u + b_i + q_i . z_u,    z_u = p_u + (sum of y_j over u's items) / sqrt(n_u)

So a user's taste z_u is partly told by which items they chose to rate. The loss, on ratings with
mean 0 and variance 1, is the sum over the edges of

    error^2 + reg * (b_u^2 + |p_u|^2 + b_i^2 + |q_i|^2 + |y_i|^2)

Koren trains it one rating at a time. Here a round is two gathers along the edges, first to the
users and then to the items, and every vertex moves at once. Each divides its gradient by a diagonal
that dominates its Hessian, so the loss never rises and there is no learning rate to choose.

Y. Koren, "Factorization meets the neighborhood", KDD 2008.
"""
